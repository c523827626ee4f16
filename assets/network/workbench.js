// Brings a drawing of a network to life: evidence, what it did, and the editing of arcs.
// core/views/workbench.py puts SHELL, form/elimination.js and canvas.js before it.

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// kept: what outlasts a redrawing of the page. host.openTable(node) and host.editArc(action, parent,
// child) are there only where a server can act on them.
function workbench(svg, kept = {}, host = {}) {
  const root = make("div", { innerHTML: SHELL });
  const part = (selector) => root.querySelector(selector);
  svg.replaceWith(root);
  part(".sheet").append(svg);
  const live = JSON.parse(svg.dataset.live);
  delete svg.dataset.live; // a saved picture is only a picture
  const { names, states, target } = live;
  const nodes = [...names.keys()];
  const solver = solverFor(live);
  const canvas = canvasFor(part(".window"), live);
  const colours = [...canvas.boxes[target].querySelectorAll(".share")].map((bar) => bar.getAttribute("fill"));
  const findings = (kept.findings ??= {});
  let chosen = {}; // {node} or {arc}, found or picked for editing
  let pending;
  let before;

  const button = (text, onclick, className = "") => make("button", { type: "button", className, onclick }, text);
  const quiet = (text) => make("p", { className: "quiet" }, text);
  const row = (...cells) => make("div", { className: "row" }, ...cells);
  const link = (node, text = names[node]) => button(text, () => find(node), "link");
  const marginals = (given) => nodes.map((node) => (
    node in given ? states[node].map((_, state) => Number(state === given[node])) : solver.joint(given, [node])));

  function update() {
    let now, problem;
    try {
      before ??= marginals({});
      if (solver.joint(findings, []).some(Number.isNaN)) {
        problem = "These findings cannot occur together: the network gives them a probability of zero. Take one back.";
      } else now = marginals(findings);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      problem = "This network is too large for a browser to work out these findings exactly.";
    }
    canvas.paint(findings, now, before);
    part(".classes").replaceChildren(
      make("h4", {}, names[target]), ...(now ? classRows(now[target]) : [make("p", { className: "problem" }, problem)]));
    part(".notes").replaceChildren(...(kept.isEditing ? editingNotes() : [...contributions(now), ...suggestions(now)]));
  }

  function classRows(chances) {
    const order = [...states[target].keys()];
    if (order.length > 8) order.sort((a, b) => chances[b] - chances[a]);
    return order.map((k) => {
      const made = row(make("span", {}, states[target][k]),
        make("i", { className: "quiet" }, signedPoints(chances[k] - before[target][k])), make("b", {}, percentOf(chances[k])));
      made.style.setProperty("--colour", `${colours[k]}6b`);
      made.style.setProperty("--share", `${100 * chances[k]}%`);
      return made;
    });
  }

  function contributions(now) {
    const known = Object.keys(findings).map(Number);
    if (!known.length) return [quiet(`Click a state to set it as evidence${host.openTable ? ", or a name for its table" : ""}.`)];
    const chances = now && !(target in findings) ? Array.from(now[target]) : null;
    const top = chances?.indexOf(Math.max(...chances));
    const effects = known.map((node) => [node, chances ? solver.effectOf(findings, node, chances)[top] : 0]);
    return [
      make("h4", {}, chances ? "What each finding contributed" : "Findings"),
      chances ? quiet(`Percentage points for “${states[target][top]}”, against leaving that one finding out.`) : "",
      ...effects.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])).map(([node, effect]) => {
        const takeBack = button("×", () => toggle(node, findings[node]), "link");
        takeBack.ariaLabel = `Take back ${names[node]}`;
        return row(link(node, `${names[node]}: ${states[node][findings[node]]}`),
          make("b", {}, chances ? signedPoints(effect) || "0" : ""), takeBack);
      }),
      button("Clear evidence", () => { known.forEach((node) => delete findings[node]); update(); }),
    ];
  }

  function suggestions(now) {
    if (!now || target in findings) return [];
    const best = live.safe.filter((node) => !(node in findings))
      .map((node) => [node, solver.information(findings, node)])
      .filter(([, bits]) => bits >= 0.005).sort((a, b) => b[1] - a[1]).slice(0, 3);
    return [
      make("h4", {}, "What would tell most next"),
      ...best.map(([node, bits]) => row(link(node), make("span", { className: "quiet" }, `${bits.toFixed(2)} bits`))),
      best.length || !live.safe.length ? "" : quiet("Nothing that would add much."),
      live.safe.length < nodes.length - 1 ? quiet("Only signs that are known to be safe, or ticked as safe under Data, are suggested.") : "",
    ];
  }

  function editingNotes() {
    if ("arc" in chosen) {
      const [parent, child] = live.arcs[chosen.arc];
      return [make("h4", {}, `${names[parent]} → ${names[child]}`),
        ...["Remove", "Reverse", "Require"].map((action) => button(action, () => edit(action.toLowerCase(), parent, child)))];
    }
    const next = "node" in chosen
      ? `Now click the node that “${names[chosen.node]}” should point to.`
      : "To add an arc, click the node that it leaves and then the node that it reaches. To remove or reverse one, click it.";
    return [make("h4", {}, "Editing arcs"), make("p", {}, next), quiet("Changes become rules for the next run.")];
  }

  function choose(next) {
    chosen = next;
    canvas.light(chosen);
    if (kept.isEditing) part(".notes").replaceChildren(...editingNotes());
  }

  function edit(action, parent, child) {
    choose({});
    host.editArc(action, parent, child);
  }

  function toggle(node, state) {
    if (findings[node] === state) delete findings[node];
    else findings[node] = state;
    update();
  }

  function showView(name) {
    kept.view = name;
    part(".near input").checked = name === "near";
    canvas.show(name);
    canvas.sketch(pending);
    canvas.fit();
    makeTabStop(canvas.boxes[target].querySelector("[role=button]"));
  }

  function find(node) {
    if (!canvas.has(node)) showView("whole");
    canvas.centre(node);
    choose({ node });
  }

  const numberOf = (event, kind) => {
    const found = event.target.closest(`[data-${kind}]`);
    return found ? Number(found.dataset[kind]) : undefined;
  };

  function pick(event) {
    const [node, state, arc] = ["node", "state", "arc"].map((kind) => numberOf(event, kind));
    if (!kept.isEditing) {
      choose({});
      if (state !== undefined) toggle(node, state);
      else if (node !== undefined) host.openTable?.(node);
    } else if (arc !== undefined) choose({ arc });
    else if (node === undefined || node === chosen.node) choose({});
    else if ("node" in chosen) edit("require", chosen.node, node);
    else choose({ node });
  }

  // One tab stop; the arrow keys move within the network.
  const stops = [...svg.querySelectorAll(host.openTable ? ".title, .state" : ".state")];
  const makeTabStop = (stop) => stops.forEach((other) => other.setAttribute("tabindex", other === stop ? 0 : -1));
  stops.forEach((stop) => stop.setAttribute("role", "button"));
  if (host.openTable) nodes.forEach((node) => canvas.boxes[node].querySelector(".title").setAttribute("aria-label", `Table of ${names[node]}`));
  svg.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!step && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    if (!step) return pick(event);
    const shown = stops.filter((stop) => canvas.has(stop.closest(".node").dataset.node));
    const next = shown.at((shown.indexOf(event.target) + step) % shown.length);
    makeTabStop(next);
    next.focus();
  };
  svg.onclick = pick;
  svg.onpointerover = (event) => {
    const node = numberOf(event, "node");
    canvas.light(node === undefined || (kept.isEditing && Object.keys(chosen).length) ? chosen : { node });
  };
  svg.onpointerleave = () => canvas.light(chosen);

  const editButton = part("[data-do=edit]");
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
  part(".near span").textContent = `Only the class's neighbourhood (${live.views.near?.boxes.filter(Boolean).length} of ${names.length} nodes)`;
  part(".near input").onchange = (event) => showView(event.target.checked ? "near" : "whole");
  part(".find").append(...nodes.toSorted((a, b) => names[a].localeCompare(names[b])).map((node) => new Option(names[node], node)));
  part(".find").onchange = (event) => event.target.value && find(Number(event.target.value));

  setEditing(Boolean(host.editArc && kept.isEditing));
  showView(kept.view in live.views ? kept.view : live.opening);
  // It may be given its size only later, and the window may change.
  new ResizeObserver(() => {
    canvas.fit();
    if (root.offsetWidth < 500) canvas.centre(target);
  }).observe(part(".window"), { box: "border-box" });

  return { sketch: (rules) => canvas.sketch((pending = rules)) };
}
