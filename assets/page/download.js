// Starts a download that the server has just made ready.

/** @import { Component } from "./schema.d.ts" */

/** @type {typeof globalThis & { bedsideDownloaded?: number }} */
const tab = globalThis;

/** @param {Component<{ turn: number, address: string, name: string }>} component */
export default ({ data }) => {
  if (tab.bedsideDownloaded === data.turn) return;
  tab.bedsideDownloaded = data.turn;
  Object.assign(document.createElement("a"), { href: data.address, download: data.name }).click();
};
