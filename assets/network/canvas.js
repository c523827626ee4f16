// The drawing itself: what it shows, how large, and what is lit.

/** @import { Chosen, Drawn, Findings, Pending } from "./schema.d.ts" */
import { within } from "../page/dom.js";

const READABLE = 0.8;
const LEGIBLE = 0.62; // at which a name is 8 px high

/** @param {number} share */
export const percentOf = (share) => {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 - 1e-12 ? ">99%" : `${Math.round(100 * share)}%`;
};

/** @param {number} change */
export const signedPoints = (change) => {
  const points = Math.round(100 * change);
  return points ? `${points > 0 ? "+" : "−"}${Math.abs(points)}` : "";
};

/** @param {Element} shape */
const sizeOf = (shape) => ["width", "height"].map((side) => Number(shape.getAttribute(side)));

/**
 * @param {HTMLElement} frame
 * @param {Drawn} live
 */
export function canvasFor(frame, live) {
  const [sheet, svg] = [within(frame, ".sheet", HTMLElement), within(frame, "svg", SVGElement)];
  const boxes = live.names.map((_, node) => within(svg, `[data-node="${node}"]`, SVGElement));
  const lines = [...svg.querySelectorAll("[data-arc]")];
  let view = live.views[live.opening];
  let scale = 1;

  /**
   * @param {Element} part
   * @param {number[] | null | undefined} point
   */
  function place(part, point) {
    part.setAttribute("display", point ? "inline" : "none");
    if (point) {
      (part.querySelector(".tip") ?? part).setAttribute("transform", `translate(${point})`);
    }
  }

  /** @param {string} name */
  function show(name) {
    view = live.views[name];
    const { width, height } = view;
    Object.entries({ viewBox: `0 0 ${width} ${height}`, width, height }).forEach(([name, value]) =>
      svg.setAttribute(name, String(value))
    );
    boxes.forEach((box, node) => place(box, view.boxes[node]));
    lines.forEach((line, arc) => {
      place(line, view.arcs[arc]?.tip);
      within(line, ".line", SVGElement).setAttribute("d", view.arcs[arc]?.path ?? "");
    });
  }

  /**
   * The point of the drawing that is under (x, y) stays there.
   * @param {number} wanted
   * @param {number} [x]
   * @param {number} [y]
   */
  function zoomTo(wanted, x, y) {
    const around = frame.getBoundingClientRect();
    [x, y] = [x ?? around.left + around.width / 2, y ?? around.top + around.height / 2];
    const before = sheet.getBoundingClientRect();
    scale = Math.min(Math.max(wanted, 0.05), 2.5);
    sheet.style.width = `${Math.floor(view.width * scale)}px`;
    const after = sheet.getBoundingClientRect();
    const growth = after.width / (before.width || 1);
    frame.scrollBy(
      after.left + (x - before.left) * growth - x,
      after.top + (y - before.top) * growth - y,
    );
  }

  const fitting = () =>
    Math.min((frame.offsetWidth - 12) / view.width, (frame.offsetHeight - 12) / view.height, 1.15);

  /** @param {number} node */
  function centre(node) {
    if (scale < READABLE) zoomTo(READABLE);
    const [box, around] = [boxes[node].getBoundingClientRect(), frame.getBoundingClientRect()];
    frame.scrollBy(
      box.left + box.width / 2 - around.left - around.width / 2,
      box.top + box.height / 2 - around.top - around.height / 2,
    );
  }

  /**
   * now, before: for each node, its probabilities. Without `now`, the bars are empty.
   * @param {Findings} findings
   * @param {number[][] | undefined} now
   * @param {number[][]} before
   */
  function paint(findings, now, before) {
    boxes.forEach((box, node) =>
      box.querySelectorAll(".state").forEach((bar, state) => {
        /** @param {string} selector */
        const part = (selector) => within(bar, selector, SVGElement);
        const [width, height] = sizeOf(part(".track"));
        const isSet = findings[node] === state;
        const chance = now ? now[node][state] : Number(isSet);
        const moved = now && !(node in findings) ? signedPoints(chance - before[node][state]) : "";
        const said = now ? percentOf(chance) : "?";
        bar.classList.toggle("observed", isSet);
        bar.setAttribute("aria-pressed", String(isSet));
        bar.setAttribute("aria-label", `${live.names[node]}: ${live.states[node][state]}, ${said}`);
        part(".share").setAttribute("width", (width * chance).toFixed(1));
        // A notch above and below, where a line would run through the words.
        part(".before").setAttribute(
          "d",
          moved ? `M${(width * before[node][state]).toFixed(1)},-1v4m0,${height - 6}v4` : "",
        );
        part(".moved").textContent = moved;
        part(".chance").textContent = isSet ? "set" : said;
      })
    );
  }

  /** @param {Chosen} chosen */
  function light({ node, arc } = {}) {
    boxes.forEach((box, at) => box.classList.toggle("lit", at === node));
    lines.forEach((line, at) =>
      line.classList.toggle("lit", at === arc || live.arcs[at].some((end) => end === node))
    );
  }

  /**
   * Where a straight line towards the other node leaves this one's box.
   * @param {number} node
   * @param {number} other
   */
  function edgeOf(node, other) {
    /** @param {number} of */
    const halves = (of) => sizeOf(within(boxes[of], ".box", SVGElement)).map((side) => side / 2);
    const [here, there] = [node, other].map((of) =>
      halves(of).map((half, axis) => (view.boxes[of]?.[axis] ?? 0) + half)
    );
    const reach = Math.min(
      ...halves(node).map((half, axis) => half / Math.abs(there[axis] - here[axis])),
    );
    return here.map((at, axis) => at + reach * (there[axis] - at));
  }

  /** @param {Pending} pending */
  function sketch({ added = [], removed = [] } = {}) {
    lines.forEach((line, at) =>
      line.classList.toggle("removed", removed.some((arc) => String(arc) === String(live.arcs[at])))
    );
    svg.querySelectorAll(".added").forEach((line) => line.remove());
    for (const ends of added.filter((arc) => arc.every((node) => view.boxes[node]))) {
      const [[x1, y1], [x2, y2]] = [edgeOf(ends[0], ends[1]), edgeOf(ends[1], ends[0])];
      const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
      svg.insertAdjacentHTML(
        "beforeend",
        `<g class="arc added"><path d="M${x1},${y1}L${x2},${y2}" stroke-width="2.5"/>` +
          `<polygon points="1,0 -12,-6 -12,6" transform="translate(${x2},${y2}) rotate(${angle})"/></g>`,
      );
    }
  }

  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch on a touchpad arrives with ctrlKey
    event.preventDefault();
    zoomTo(
      scale * Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 150),
      event.clientX,
      event.clientY,
    );
  }, { passive: false });
  frame.onpointerdown = (down) => {
    if (down.pointerType !== "mouse") return;
    if (down.target instanceof Element && down.target.closest(".node, .arc")) return;
    frame.setPointerCapture(down.pointerId);
  };
  frame.onpointermove = (event) =>
    frame.hasPointerCapture(event.pointerId) && frame.scrollBy(-event.movementX, -event.movementY);

  return {
    boxes,
    show,
    centre,
    paint,
    light,
    sketch,
    /** @param {number} node */
    has: (node) => Boolean(view.boxes[node]),
    fit: () => zoomTo(fitting()),
    /**
     * The whole if that can be read, and else the part around this node.
     * @param {number} node
     */
    open(node) {
      zoomTo(fitting());
      if (scale < LEGIBLE) centre(node);
    },
    /** @param {number} factor */
    zoomBy: (factor) => zoomTo(scale * factor),
  };
}
