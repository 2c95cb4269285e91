// The only script that runs by itself. The modules are in the page as text: each becomes a blob,
// with its imports pointed at the others' blobs. Imports must be static, relative and acyclic.

/** @type {Map<string, string>} */
const sources = new Map();
for (const script of document.querySelectorAll("script[data-module]")) {
  sources.set(script.getAttribute("data-module") ?? "", script.textContent ?? "");
}

/** @type {Map<string, string>} */
const addresses = new Map();

/** @param {string} path @returns {string} */
function addressOf(path) {
  const known = addresses.get(path);
  if (known) return known;
  const source = sources.get(path);
  if (source === undefined) throw new Error(`there is no module ${path}`);
  const linked = source.replace(
    /^((?:import|export|\}).* from )"(\.[^"]+)";$/gm,
    (_, start, relative) =>
      `${start}"${addressOf(new URL(relative, `file:///${path}`).pathname.slice(1))}";`,
  );
  const blob = new Blob([linked, `//# sourceURL=web/${path}`], { type: "text/javascript" });
  const address = URL.createObjectURL(blob);
  addresses.set(path, address);
  return address;
}

const sections = [...sources.keys()].filter((path) => path.startsWith("sections/"));
const loading = sections.map(async (path) => await import(addressOf(path)));
const { finishPage } = await import(addressOf("page.js"));
for (const module of loading) {
  try {
    (await module).draw();
  } catch (error) {
    reportError(error); // The other sections still draw.
  }
}
finishPage();
