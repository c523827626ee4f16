// What the server sends to a form, as core/views/forms/{form,answer}.py describe it.

import type { Networks } from "../network/schema.d.ts";

export type Entries = Record<string, string | number>;

/** Entries as any version of the form can read them. */
export type Named = Record<string, { label: string; text: string; unit: string }>;

/** Where one version holds an entry. An answer's text is the same in every version. */
export interface Slot {
  name: string;
  key: string;
  label: string;
  units: string[];
  answers: [text: string, value: string | number][];
}

/** An end that is null is open. */
export type Ends = [low: number | null, high: number | null];

/** For a number that the browser converts and checks. The ends are in the model's unit. */
export interface Checks {
  scales: Record<string, { factor: number; offset: number; range: string; possible: string }>;
  rivals: string[];
  usual: number[];
  farMorePlausible: number;
  limits: Ends;
  near: Ends;
  range: Ends;
}

/** It has levels to tap, or else it is typed. */
export interface Question {
  key: string;
  variable: string;
  label: string;
  group: string;
  levels: string[];
  isYesNo: boolean;
  units: string[];
  isInferred: boolean;
  hint: string;
  checks: Checks | null;
}

export interface Possibility {
  key: string;
  name: string;
  colour: string;
  baseRate: number | null;
}

export interface Action {
  when: string;
  percent: number;
  text: string;
  reason: string;
  quality: string;
  tested: string;
}

export interface Uncertainty {
  inputs: {
    sign: number;
    byState: (number | null)[][];
    softening: number | null;
    centre: number;
    scale: number;
  }[];
  limits: [number, number] | null;
  typical: number[][];
  weights: number[][];
  shifts: number[][];
  bent: number[];
  patients: number;
  trust: number;
  flexibility: number;
}

/** A node is a question's place, and the class is the last. */
export interface NetworksInBrowser extends Networks {
  cuts: Record<number, number[]>;
  groups: string[];
  background: number[];
  findings: number[];
  uncertainty: Uncertainty | null;
}

export interface Form {
  id: string;
  version: number;
  stamp: string;
  review: string | null;
  model: string;
  banner: string;
  warning: string;
  /** Any shift to another base rate, and where the model was tested. */
  standing: string[];
  outcome: string;
  wording: Record<string, string>;
  questions: Question[];
  notes: Question[];
  passing: Question | null;
  cautions: Record<string, { text: string; tone: string }>;
  possibilities: Possibility[];
  actions: Action[];
  source: string;
  prompt: string;
  has90Range: boolean;
  inBrowser: NetworksInBrowser | null;
  installable: boolean;
  edition: string | null;
  canBeWithdrawn: boolean;
}

/** The chance `before` any finding, from age and sex alone, and how many findings are entered. */
export interface Grounds {
  before: number;
  entered: number;
  asked: number;
}

export interface Chance {
  chance: number;
  low?: number;
  high?: number;
}

/** What an action is weighed on. */
export interface Weighed {
  key: string;
  chance: number;
  grounds: Grounds;
}

/** A row of the result. */
export interface Row extends Possibility, Chance {
  grounds: Grounds;
}

export interface Query {
  sure: string;
  unit?: string;
}

/** Bands and the pointer are placed in shares of the track's width. */
export interface Detail {
  name: string;
  text: string;
  bands?: { from: number; to: number; colour: string }[];
  pointer?: number;
  isHeading?: boolean;
}

export interface Details {
  title: string;
  caption: string;
  rows: Detail[];
}

/** Risks at even steps along an axis. A tick is placed in a share of its length. */
export interface Curves {
  title: string;
  caption: string;
  axis: string;
  ticks: [place: number, text: string][];
  patient: number[];
  usual: number[];
}

/** Even bars along an axis, in shares of the tallest. A place is a share of its length. */
export interface Distribution {
  title: string;
  caption: string;
  unit: string;
  ticks: [place: number, text: string][];
  bars: number[];
  marks: number[];
  passing?: { value: string; chance: string; place: number };
}

export interface Answer {
  refusal?: string;
  waiting?: string;
  wrong?: string[];
  query?: Query & { key: string; text: string };
  notes?: string[];
  derived?: [name: string, value: string][];
  chances?: (Chance & { index: number; baseRate: number | null; grounds: Grounds })[];
  lines?: [name: string, value: string][];
  curves?: Curves;
  distribution?: Distribution;
  conditions?: { when: string; chance: number; grounds: Grounds }[];
  details?: Details;
}
