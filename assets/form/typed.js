// Converts and checks a typed number in the browser, as Quantity in core/scoring/quantities.py does.

// NaN unless it is one number beyond doubt: "1,200" could be 1.2 or 1200.
function numberIn(typed) {
  const text = typed.normalize("NFKC").replace("−", "-");
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text);
  return isNumber ? Number(text.replace(",", ".")) : NaN;
}

// An end that is null is open.
const isWithin = (value, [low, high]) => value >= (low ?? -Infinity) && value <= (high ?? Infinity);

// {value} as the model reads it, NaN if there is none, with at most one of a note, a refusal and a query.
function readTyped(field) {
  const text = patient.entries[field.key];
  const written = numberIn(text ?? "");
  if (Number.isNaN(written)) return { value: NaN, note: text && "Not counted. Type one number, without a unit or a thousands mark." };

  const unit = unitOf(field);
  const converted = (name) => Number((written * field.scales[name].factor + field.scales[name].offset).toFixed(9));
  const [value, said] = [converted(unit), `${written} ${unit}`.trimEnd()];
  if (!isWithin(value, field.limits)) {
    const fitting = field.rivals.filter((name) => isWithin(converted(name), field.limits));
    const why = fitting.length ? `is it in ${fitting.join(" or ")}?` : `${field.scales[unit].possible}.`;
    return { value: NaN, refusal: `${field.label} cannot be ${said}: ${why}` };
  }

  const sure = `${text} ${unit}`.trimEnd();
  if (patient.entries[sureKey(field)] !== sure) {
    const strangeness = (name) => {
      const size = Math.max(converted(name), 1e-12);
      return field.usual.length ? Math.max(0, Math.log(field.usual[0] / size), Math.log(size / field.usual[1])) : 0;
    };
    const likelier = field.rivals.find((name) => field.farMorePlausible * strangeness(name) < strangeness(unit));
    if (likelier) return { value: NaN, refusal: `${field.label} ${said} would be unusual: is it in ${likelier}?`, query: { unit: likelier, sure } };
    if (!isWithin(value, field.near)) return { value: NaN, refusal: `${field.label} ${said} is far from all training values: is it right?`, query: { sure } };
  }
  if (!isWithin(value, field.range)) return { value, note: `Outside the training range, ${field.scales[unit].range}.` };
  return { value, note: isWithin(value, field.near) ? "" : "Far below all training values." };
}
