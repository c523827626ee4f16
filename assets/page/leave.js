// Takes the page, and the patients on it, off the screen when its sign-in ends.

/** @import { Component } from "./schema.d.ts" */

/** @param {Component<number>} component */
export default ({ data: secondsLeft }) => {
  // By the clock, since a timer stands still while the computer sleeps.
  const end = Date.now() + secondsLeft * 1000;
  const watch = setInterval(() => {
    if (Date.now() < end) return;
    clearInterval(watch);
    location.replace("/form/?signed-out");
  }, 1000);
  return () => clearInterval(watch);
};
