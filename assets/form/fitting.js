// The result stays in view, so on a phone it must leave room for the questions.

import { byId } from "../page/dom.js";
import { worded } from "./data.js";

let isUnfolded = false;

// With actions, it gives up its details, and then all but the first line of each action, until it
// takes no more than half the screen. One tap shows the whole, until the next entry.
function fitResult() {
  const [result, button] = [byId("result"), byId("unfold")];
  const isTooTall = () => result.offsetHeight > innerHeight / 2;
  result.classList.remove("folded", "cut");
  button.hidden = true;
  if (innerWidth >= 760 || !result.querySelector(".action") || !isTooTall()) return;
  Object.assign(button, {
    hidden: false,
    textContent: isUnfolded ? worded("Less") : worded("More"),
  });
  button.setAttribute("aria-expanded", String(isUnfolded));
  if (isUnfolded) return;
  result.classList.add("folded");
  if (isTooTall()) result.classList.add("cut");
}

export function keepResultSmall() {
  /** @type {(id: string, onChange: () => void) => void} */
  const watch = (id, onChange) =>
    new MutationObserver(onChange).observe(byId(id), { childList: true });
  watch("figures", () => {
    isUnfolded = false;
    fitResult();
  });
  watch("next", fitResult);
  addEventListener("resize", fitResult);
  byId("unfold").onclick = () => {
    isUnfolded = !isUnfolded;
    fitResult();
  };
  fitResult();
  // So that the result never covers the control that the keyboard has reached.
  new ResizeObserver(() =>
    document.documentElement.style.setProperty(
      "--result-height",
      `${byId("result").offsetHeight + 40}px`,
    )
  ).observe(byId("result"));
}
