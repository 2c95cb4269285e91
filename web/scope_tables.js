// Turns the tables that cli/html/data.c wrote back into the JSON report's `scopes` and `flat`.

const LONGEST_PATH = 1024;
const NO_ROOM =
  "the page has room only for costlier scopes' histograms; the JSON report has them all";
const FEW_SAMPLES = "too few samples: p90 needs 10, and p99 needs 100";

/** @param {unknown[][]} table */
function objectsOf([keys, ...rows]) {
  return rows.map((row) => {
    /** @type {Record<string, unknown>} */
    const object = {};
    keys.forEach((key, at) => object[String(key)] = row[at]);
    Object.assign(object, row[keys.length]);
    for (const key of ["p90_ns", "p99_ns"].filter((key) => object[key] === null)) {
      object.unknown = Object.assign({ [key]: FEW_SAMPLES }, object.unknown);
    }
    return /** @type {unknown} */ (object);
  });
}

/** @param {unknown} packed */
function unpackTables(packed) {
  const tables = /** @type {Record<"scopes" | "flat" | "left_out", unknown[][]>} */ (packed);
  const scopes = /** @type {import("./report.d.ts").Scope[]} */ (objectsOf(tables.scopes));
  for (const scope of scopes) {
    const around = scope.parent === null ? [] : scopes[scope.parent].path;
    scope.path = around && around.length < LONGEST_PATH ? [...around, scope.name] : null;
    if (scope.histogram !== undefined) continue;
    scope.histogram = null;
    scope.unknown = { ...scope.unknown, histogram: NO_ROOM };
  }
  return { scopes, flat: objectsOf(tables.flat), left_out: tables.left_out };
}

/** @param {unknown} packed */
export function unpackScopes(packed) {
  const { main, workers } = /** @type {Record<string, unknown>} */ (packed);
  const sides = main ? { sides: { main: unpackTables(main), workers: unpackTables(workers) } } : {};
  return { ...unpackTables(packed), ...sides };
}
