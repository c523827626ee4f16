// Brings a drawing of a network to life: evidence, what it did, and the editing of arcs.

/** @import { Chosen, Drawn, Findings, Host, Kept, Pending } from "./schema.d.ts" */
import { element, within } from "../page/dom.js";
import { canvasFor, percentOf, signedPoints } from "./canvas.js";
import { solverFor } from "./elimination.js";
import STYLE from "./workbench.css" with { type: "text" };
import SHELL from "./workbench.html" with { type: "text" };

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/**
 * @param {SVGElement} svg
 * @param {Kept} kept
 * @param {Host} host
 */
export function workbench(svg, kept = {}, host = {}) {
  const root = element("div", { innerHTML: `<style>${STYLE}</style>${SHELL}` });
  /** @param {string} selector */
  const part = (selector) => within(root, selector, HTMLElement);
  const nearOnly = within(root, ".near input", HTMLInputElement);
  const finder = within(root, ".find", HTMLSelectElement);
  svg.replaceWith(root);
  part(".sheet").append(svg);
  /** @type {Drawn} */
  const live = JSON.parse(svg.dataset.live ?? "");
  delete svg.dataset.live; // a saved picture is only a picture
  const { names, states, target } = live;
  const nodes = [...names.keys()];
  const solver = solverFor(live, target);
  const canvas = canvasFor(part(".window"), live);
  const colours = [...canvas.boxes[target].querySelectorAll(".share")].map((bar) =>
    bar.getAttribute("fill")
  );
  const findings = (kept.findings ??= {});
  /** @type {Chosen} */
  let chosen = {};
  /** @type {Pending} */
  let pending = {};
  /** @type {number[][]} */
  let before = [];

  /** @type {(text: string, onclick: () => void, className?: string) => HTMLElement} */
  const button = (text, onclick, className = "") =>
    element("button", { type: "button", className, onclick }, text);
  /** @param {string} text */
  const quiet = (text) => element("p", { className: "quiet" }, text);
  /** @param {Node[]} cells */
  const row = (...cells) => element("div", { className: "row" }, ...cells);
  /** @param {number} node */
  const link = (node, text = names[node]) => button(text, () => find(node), "link");
  /** @param {Findings} given */
  const marginals = (given) =>
    nodes.map((node) => (
      node in given
        ? states[node].map((_, state) => Number(state === given[node]))
        : Array.from(solver.joint(given, [node]))
    ));

  function update() {
    let now;
    let problem = "";
    try {
      if (!before.length) before = marginals({});
      if (solver.joint(findings, []).some(Number.isNaN)) {
        problem =
          "These findings cannot occur together: the network gives them a probability of zero. Take one back.";
      } else now = marginals(findings);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      problem = "This network is too large for a browser to work out these findings exactly.";
    }
    canvas.paint(findings, now, before);
    part(".classes").replaceChildren(
      element("h4", {}, names[target]),
      ...(now ? classRows(now[target]) : [element("p", { className: "problem" }, problem)]),
    );
    part(".notes").replaceChildren(
      ...(kept.isEditing ? editingNotes() : [...contributions(now), ...suggestions(now)]),
    );
  }

  /** @param {number[]} chances */
  function classRows(chances) {
    const order = [...states[target].keys()];
    if (order.length > 8) order.sort((a, b) => chances[b] - chances[a]);
    return order.map((k) => {
      const made = row(
        element("span", {}, states[target][k]),
        element("i", { className: "quiet" }, signedPoints(chances[k] - before[target][k])),
        element("b", {}, percentOf(chances[k])),
      );
      made.style.setProperty("--colour", `${colours[k]}6b`);
      made.style.setProperty("--share", `${100 * chances[k]}%`);
      return made;
    });
  }

  /** @param {number[][] | undefined} now */
  function contributions(now) {
    const known = Object.keys(findings).map(Number);
    if (!known.length) {
      return [
        quiet(
          `Click a state to set it as evidence${
            host.openTable ? ", or a name for its table" : ""
          }.`,
        ),
      ];
    }
    const chances = now && !(target in findings) ? now[target] : null;
    const top = chances ? chances.indexOf(Math.max(...chances)) : -1;
    const effects = known.map((
      node,
    ) => [node, chances ? solver.effectOf(findings, node, chances)[top] : 0]);
    return [
      element("h4", {}, chances ? "What each finding contributed" : "Findings"),
      chances
        ? quiet(
          `Percentage points for “${states[target][top]}”, against leaving that one finding out.`,
        )
        : "",
      ...effects.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])).map(([node, effect]) => {
        const takeBack = button("×", () => toggle(node, findings[node]), "link");
        takeBack.ariaLabel = `Take back ${names[node]}`;
        return row(
          link(node, `${names[node]}: ${states[node][findings[node]]}`),
          element("b", {}, chances ? signedPoints(effect) || "0" : ""),
          takeBack,
        );
      }),
      button("Clear evidence", () => {
        known.forEach((node) => delete findings[node]);
        update();
      }),
    ];
  }

  /** @param {number[][] | undefined} now */
  function suggestions(now) {
    if (!now || target in findings) return [];
    const best = live.safe.filter((node) => !(node in findings))
      .map((node) => [node, solver.information(findings, node)])
      .filter(([, bits]) => bits >= 0.005).sort((a, b) => b[1] - a[1]).slice(0, 3);
    return [
      element("h4", {}, "What would tell most next"),
      ...best.map(([node, bits]) =>
        row(link(node), element("span", { className: "quiet" }, `${bits.toFixed(2)} bits`))
      ),
      best.length || !live.safe.length ? "" : quiet("Nothing that would add much."),
      live.safe.length < nodes.length - 1
        ? quiet(
          "Only signs that are known to be safe, or ticked as safe under Data, are suggested.",
        )
        : "",
    ];
  }

  function editingNotes() {
    if (chosen.arc !== undefined) {
      const [parent, child] = live.arcs[chosen.arc];
      return [
        element("h4", {}, `${names[parent]} → ${names[child]}`),
        ...["Remove", "Reverse", "Require"].map((action) =>
          button(action, () => edit(action.toLowerCase(), parent, child))
        ),
      ];
    }
    const next = chosen.node !== undefined
      ? `Now click the node that “${names[chosen.node]}” should point to.`
      : "To add an arc, click the node that it leaves and then the node that it reaches. To remove or reverse one, click it.";
    return [
      element("h4", {}, "Editing arcs"),
      element("p", {}, next),
      quiet("Changes become rules for the next run."),
    ];
  }

  /** @param {Chosen} next */
  function choose(next) {
    chosen = next;
    canvas.light(chosen);
    if (kept.isEditing) part(".notes").replaceChildren(...editingNotes());
  }

  /**
   * @param {string} action
   * @param {number} parent
   * @param {number} child
   */
  function edit(action, parent, child) {
    choose({});
    host.editArc?.(action, parent, child);
  }

  /**
   * @param {number} node
   * @param {number} state
   */
  function toggle(node, state) {
    if (findings[node] === state) delete findings[node];
    else findings[node] = state;
    update();
  }

  /** @param {string} name */
  function showView(name) {
    kept.view = name;
    nearOnly.checked = name === "near";
    canvas.show(name);
    canvas.sketch(pending);
    canvas.open(target);
    makeTabStop(within(canvas.boxes[target], "[role=button]", SVGElement));
  }

  /** @param {number} node */
  function find(node) {
    if (!canvas.has(node)) showView("whole");
    canvas.centre(node);
    choose({ node });
  }

  /**
   * Of the node, state or arc that something is part of.
   * @param {EventTarget | null} inner
   * @param {string} kind
   */
  function numberOf(inner, kind) {
    const found = inner instanceof Element && inner.closest(`[data-${kind}]`);
    return found ? Number(found.getAttribute(`data-${kind}`)) : undefined;
  }

  /** @param {Event} event */
  function pick(event) {
    const [node, state, arc] = ["node", "state", "arc"].map((kind) => numberOf(event.target, kind));
    if (!kept.isEditing) {
      choose({});
      if (node !== undefined && state !== undefined) toggle(node, state);
      else if (node !== undefined) host.openTable?.(node);
    } else if (arc !== undefined) choose({ arc });
    else if (node === undefined || node === chosen.node) choose({});
    else if (chosen.node !== undefined) edit("require", chosen.node, node);
    else choose({ node });
  }

  // One tab stop; the arrow keys move within the network.
  const stops = [...svg.querySelectorAll(host.openTable ? ".title, .state" : ".state")];
  /** @param {Element} stop */
  const makeTabStop = (stop) =>
    stops.forEach((other) => other.setAttribute("tabindex", other === stop ? "0" : "-1"));
  stops.forEach((stop) => stop.setAttribute("role", "button"));
  if (host.openTable) {
    nodes.forEach((node) =>
      within(canvas.boxes[node], ".title", SVGElement).setAttribute(
        "aria-label",
        `Table of ${names[node]}`,
      )
    );
  }
  svg.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (!step && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    if (!step) return pick(event);
    const shown = stops.filter((stop) => canvas.has(Number(numberOf(stop, "node"))));
    const next = shown.at((shown.findIndex((stop) => stop === event.target) + step) % shown.length);
    if (!(next instanceof SVGElement)) return;
    makeTabStop(next);
    next.focus();
  };
  svg.onclick = pick;
  svg.onpointerover = (event) => {
    const node = numberOf(event.target, "node");
    canvas.light(
      node === undefined || (kept.isEditing && Object.keys(chosen).length) ? chosen : { node },
    );
  };
  svg.onpointerleave = () => canvas.light(chosen);

  const editButton = part("[data-do=edit]");
  /** @param {boolean} isEditing */
  const setEditing = (isEditing) => {
    kept.isEditing = isEditing;
    editButton.ariaPressed = String(isEditing);
    svg.classList.toggle("editing", isEditing);
    choose({});
    update();
  };
  editButton.hidden = !host.editArc;
  editButton.onclick = () => setEditing(!kept.isEditing);
  part("[data-do=in]").onclick = () => canvas.zoomBy(1.3);
  part("[data-do=out]").onclick = () => canvas.zoomBy(1 / 1.3);
  part("[data-do=fit]").onclick = canvas.fit;
  part(".near").hidden = !live.views.near;
  part(".near span").textContent = `Only the class's neighbourhood (${
    live.views.near?.boxes.filter(Boolean).length
  } of ${names.length} nodes)`;
  nearOnly.onchange = () => showView(nearOnly.checked ? "near" : "whole");
  finder.append(
    ...nodes.toSorted((a, b) => names[a].localeCompare(names[b])).map((node) =>
      new Option(names[node], String(node))
    ),
  );
  finder.onchange = () => finder.value && find(Number(finder.value));

  setEditing(Boolean(host.editArc && kept.isEditing));
  showView(kept.view && kept.view in live.views ? kept.view : live.opening);
  // It may be given its size only later, and the window may change.
  new ResizeObserver(() => canvas.open(target)).observe(part(".window"), { box: "border-box" });

  return {
    /** @param {Pending} rules */
    sketch(rules) {
      pending = rules;
      canvas.sketch(rules);
    },
  };
}
