// Shows a drawing, and reports clicks and keys on its nodes and states.
export default function ({ data, parentElement, setTriggerValue }) {
  const view = parentElement.querySelector(".view");
  const focused = parentElement.activeElement?.dataset.pick;
  const isNew = !view.firstChild;
  view.innerHTML = data; // made by core/pelvic/drawing.py, which escapes all text
  const drawing = view.firstElementChild;
  // It shrinks to fit only as far as its labels stay readable, and scrolls beyond that.
  drawing.style.minWidth = `${0.8 * drawing.width.baseVal.value}px`;
  if (focused) view.querySelector(`[data-pick="${focused}"]`)?.focus({ preventScroll: true });
  const target = view.querySelector(".target");
  if (isNew && target) view.scrollLeft = target.getBoundingClientRect().left - view.getBoundingClientRect().left + 64 - view.clientWidth / 2;

  const pick = (event) => {
    const picked = event.target.closest("[data-pick]")?.dataset.pick;
    if (!picked) return;
    event.preventDefault();
    setTriggerValue("pick", picked.split(",").map(Number));
  };
  view.onclick = pick;
  view.onkeydown = (event) => void (["Enter", " "].includes(event.key) && pick(event));
}
