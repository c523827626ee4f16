// A form as tall as its content, so that only the page scrolls. Its result stays in sight.

/** @import { Component } from "./schema.d.ts" */
import { within } from "./dom.js";

/** @param {Component<string>} component */
export default ({ data: path, parentElement }) => {
  const frame = within(parentElement, "iframe", HTMLIFrameElement);
  /** @type {HTMLElement | null} */
  const scroller = parentElement.host.closest('[data-testid="stMain"]');
  /** @type {HTMLElement | null} */
  const banner = scroller && document.querySelector('[data-testid="stHeader"]');
  /** @type {ResizeObserver | undefined} */
  let watcher;

  // The result is sticky, but nothing scrolls in the frame, so its offset follows the page.
  function pinResult() {
    const result = frame.contentDocument?.getElementById("result");
    if (!result) return;
    const covered = banner?.offsetHeight ?? 0;
    result.style.top = `${Math.max(0, covered - frame.getBoundingClientRect().top)}px`;
    const isAbove = result.offsetWidth > frame.offsetWidth / 2;
    if (scroller) {
      scroller.style.scrollPaddingTop = `${covered + (isAbove ? result.offsetHeight : 0)}px`;
    }
  }

  function follow() {
    const form = frame.contentDocument?.documentElement;
    const inner = frame.contentDocument?.defaultView;
    if (!form || !inner) return;
    form.style.overflowY = "hidden";
    watcher?.disconnect();
    watcher = new inner.ResizeObserver(() => {
      frame.style.height = `${Math.ceil(form.getBoundingClientRect().height)}px`;
      pinResult();
    });
    watcher.observe(form);
  }

  frame.onload = follow;
  if (frame.getAttribute("src") === path) follow();
  else frame.src = path;
  document.addEventListener("scroll", pinResult, true);
  return () => {
    watcher?.disconnect();
    document.removeEventListener("scroll", pinResult, true);
    scroller?.style.removeProperty("scroll-padding-top");
  };
};
