// Converts and checks a typed number in the browser, as core/scoring/quantities.py does.

/** @import { Ends, Query, Question } from "./schema.d.ts" */
import { worded } from "./data.js";
import { inUnit, sureKey, unitOf } from "./numbers.js";
import { patient } from "./patient.js";

/**
 * NaN unless it is one number beyond doubt: "1,200" could be 1.2 or 1200.
 * @param {string} typed
 */
function numberIn(typed) {
  const text = typed.normalize("NFKC").replace("−", "-");
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) &&
    !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text);
  return isNumber ? Number(text.replace(",", ".")) : NaN;
}

/** @type {(value: number, ends: Ends) => boolean} */
const isWithin = (value, [low, high]) => value >= (low ?? -Infinity) && value <= (high ?? Infinity);

/**
 * The value as the model reads it, or NaN. It may come with a note, or else a refusal or query.
 * @param {Question} question
 * @returns {{ value: number, note?: string, refusal?: string, query?: Query }}
 */
export function readTyped(question) {
  const { key, label, checks } = question;
  if (!checks) throw new TypeError(`Question ${key} is not checked in the browser.`);
  const { scales, rivals, usual, farMorePlausible, limits, near, range } = checks;
  const text = patient.typed(key);
  const written = numberIn(text);
  if (Number.isNaN(written)) {
    return {
      value: NaN,
      note: text && worded("Not counted. Type one number, without a unit or a thousands mark."),
    };
  }

  const unit = unitOf(question);
  /** @param {string} name */
  const converted = (name) =>
    Number((written * scales[name].factor + scales[name].offset).toFixed(9));
  const [value, said] = [converted(unit), { label, value: inUnit(`${written}`, unit) }];
  if (!isWithin(value, limits)) {
    const fitting = rivals.filter((name) => isWithin(converted(name), limits));
    const refusal = fitting.length
      ? worded("{label} cannot be {value}: did you mean {other}?", {
        ...said,
        other: inUnit(`${written}`, fitting.join(" or ")),
      })
      : worded("{label} cannot be {value}: {reason}.", { ...said, reason: scales[unit].possible });
    return { value: NaN, refusal };
  }

  const named = `${label} ${said.value}`;
  const sure = inUnit(text, unit);
  if (patient.entries[sureKey(question)] !== sure) {
    /** @param {string} name */
    const strangeness = (name) => {
      const size = Math.max(converted(name), 1e-12);
      return usual.length ? Math.max(0, Math.log(usual[0] / size), Math.log(size / usual[1])) : 0;
    };
    const likelier = rivals.find((name) =>
      farMorePlausible * strangeness(name) < strangeness(unit)
    );
    if (likelier) {
      return {
        value: NaN,
        refusal: worded("{value} would be unusual: did you mean {other}?", {
          value: named,
          other: inUnit(`${written}`, likelier),
        }),
        query: { unit: likelier, sure },
      };
    }
    if (!isWithin(value, near)) {
      return {
        value: NaN,
        refusal: worded("{value} is far from all training values: is it right?", { value: named }),
        query: { sure },
      };
    }
  }
  if (!isWithin(value, range)) {
    return {
      value,
      note: worded("Outside the training range, {range}.", { range: scales[unit].range }),
    };
  }
  return { value, note: isWithin(value, near) ? "" : worded("Far below all training values.") };
}
