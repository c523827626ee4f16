// The handover: plain text to share, copy or print, with the crew's own notes at its head.

const handover = {
  lines: [],
  enteredLines: [],
  get notes() { return DATA.notes ?? []; },
  noteOf: ({ key }) => patient.entries[`note.${key}`],

  buildNotes() {
    byId("notes").hidden = !this.notes.length;
    if (this.notes.some(this.noteOf)) byId("notes").open = true;
    byId("note-fields").replaceChildren(...this.notes.map((note) => {
      const input = element("input", { id: `note-${note.key}`, autocomplete: "off", spellcheck: false, value: this.noteOf(note) ?? "" });
      input.oninput = () => { patient.enter(`note.${note.key}`, input.value.trim() || null); showAge(); this.show(); };
      return element("div", { className: "field" }, element("label", { htmlFor: input.id }, note.label), element("div", {}, input));
    }));
  },

  show() {
    const time = patient.first ? `Entered ${clock(patient.first)}, last changed ${clock(patient.last)}` : "Nothing entered yet";
    const notes = this.notes.filter(this.noteOf).map((note) => `${note.label}: ${this.noteOf(note)}`);
    const body = server.isWithdrawn ? [...this.enteredLines, "No result: the model is withdrawn."] : [...this.lines, DATA.warning];
    const whole = [DATA.banner, time, ...notes, ...body, `Model: ${DATA.model}`, "Bedside research tool, not a certified device."];
    byId("handover").textContent = whole.filter(Boolean).join("\n");
    byId("copied").textContent = "";
  },

  // The clipboard API exists only on secure pages, which a plain-HTTP server's are not. The older
  // command works there, but only at once within the tap, and on iOS only from a text field.
  async copy() {
    const text = byId("handover").textContent;
    const field = element("textarea", { value: text, readOnly: true });
    byId("copy").after(field);
    field.focus({ preventScroll: true });
    field.setSelectionRange(0, text.length);
    let isCopied = document.execCommand("copy");
    field.remove();
    byId("copy").focus();
    if (!isCopied && navigator.clipboard) isCopied = await navigator.clipboard.writeText(text).then(() => true, () => false);
    if (!isCopied) getSelection().selectAllChildren(byId("handover"));
    byId("copied").textContent = isCopied ? "Copied" : "Selected: copy it from the menu";
  },

  async share() {
    try {
      await navigator.share({ text: byId("handover").textContent });
    } catch (error) {
      if (error.name !== "AbortError") byId("copied").textContent = "Could not share: use Copy";
    }
  },

  start() {
    byId("share").hidden = !navigator.share;
    byId("share").onclick = () => this.share();
    byId("copy").onclick = () => this.copy();
    byId("print").onclick = () => print();
    byId("to-handover").onclick = () => {
      byId("handover-section").scrollIntoView();
      byId("copy").focus({ preventScroll: true });
    };
  },
};

// enteredLines: those that owe nothing to the model, and so stay if it is withdrawn.
function showHandover(lines, enteredLines = []) {
  Object.assign(handover, { lines, enteredLines }).show();
}
