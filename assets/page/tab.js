// Names this tab in its address, so that a reload finds its own work again. Streamlit's query
// parameters would add to the history, and trap the Back button.

/** @import { Component } from "./schema.d.ts" */

/** @param {Component<{ parameters: Record<string, string> }>} component */
export default ({ data }) => {
  const address = new URL(location.href);
  address.search = new URLSearchParams(data.parameters).toString();
  history.replaceState(history.state, "", address);
};
