// A typed number with its unit, on either kind of form. A field is {key, label, units, isInferred}.

// A number is stored with its unit. Until one is typed, the unit is the one last chosen on this device.
const UNITS_KEY = `bedside-units-${DATA.id}`;
const chosenUnits = new Map(onDevice((store) => JSON.parse(store.getItem(UNITS_KEY))));
const unitKey = (field) => `${field.key}.unit`;
const sureKey = (field) => `${field.key}.sure`;
const unitOf = (field) => [patient.entries[unitKey(field)], chosenUnits.get(field.key)].find((unit) => field.units.includes(unit)) ?? field.units[0] ?? "";
const entered = (field) => field.key in patient.entries;

function onDevice(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // storage is blocked, so the units last until a reload
  }
}

function numberField(field, id, update) {
  const input = element("input", { id, inputMode: field.hint.startsWith("-") ? "text" : "decimal", autocomplete: "off", placeholder: hintOf(field), value: patient.entries[field.key] ?? "" });
  input.oninput = () => {
    const text = input.value.trim() || null;
    if (field.units.length > 1) patient.enter(unitKey(field), text && unitOf(field));
    patient.enter(sureKey(field), null);
    patient.enter(field.key, text);
    update();
  };
  let unit = element("span", { className: "aside" }, unitOf(field));
  if (field.units.length > 1) {
    unit = element("select", { id: `unit-${field.key}`, ariaLabel: `Unit of ${field.label}` }, ...field.units.map((name) => new Option(name, name, false, name === unitOf(field))));
    unit.onchange = () => chooseUnit(field, unit.value, update);
  }
  const mark = field.isInferred ? [" ", element("small", { className: "aside" }, "unit inferred")] : [];
  return element("div", { className: "field" }, element("label", { htmlFor: id }, field.label), ...mark, element("div", {}, input, unit));
}

// The training range is in the training table's unit, which is the first.
const hintOf = (field) => (unitOf(field) === (field.units[0] ?? "") ? field.hint : "");

function chooseUnit(field, unit, update) {
  chosenUnits.set(field.key, unit);
  onDevice((store) => store.setItem(UNITS_KEY, JSON.stringify([...chosenUnits])));
  if (entered(field)) patient.enter(unitKey(field), unit);
  const select = byId(`unit-${field.key}`);
  select.value = unit;
  select.previousSibling.placeholder = hintOf(field);
  update();
}

// One tap settles a query, either way.
function answersTo(field, { unit, sure }, update) {
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const confirm = button(`${sure} is right`, () => { patient.enter(sureKey(field), sure); update(); });
  return element("div", { className: "actions" }, ...(unit ? [button(`It is in ${unit}`, () => chooseUnit(field, unit, update))] : []), confirm);
}

function inferredUnitsNote(fields) {
  const inferred = fields.filter((field) => field.isInferred);
  if (!inferred.length) return [];
  const units = inferred.map((field) => `${field.label} in ${field.units[0]}`).join(", ");
  return [element("p", { className: "aside" }, `“Unit inferred”: the training table stated none. By the size of its values, it had ${units}.`)];
}
