// What the scripts use of Streamlit and Plotly.

/** What Streamlit gives a component each time that it is drawn. */
export interface Component<Data> {
  data: Data;
  parentElement: ShadowRoot;
  setTriggerValue: (name: string, value: unknown) => void;
}

export interface Figure {
  data: object[];
  layout: object;
}

declare global {
  const Plotly: {
    newPlot(plot: Element, data: object[], layout: object, config: object): Promise<unknown>;
    toImage(
      figure: Figure,
      options: { format: string; width: number; height: number },
    ): Promise<string>;
  };
}
