// Bundles CodeMirror into the page, with the licence of every package that went in.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const page = "../ss/apps/studio/page";
const { metafile } = await build({
  entryPoints: ["index.js"],
  outfile: `${page}/codemirror.js`,
  banner: { js: "// CodeMirror; see codemirror.LICENSE.txt. Rebuild it in editor/ with: npm install && npm run build" },
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
});
const packages = new Set(Object.keys(metafile.inputs).map((path) => path.match(/node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1]));
const licences = [...packages].filter(Boolean).sort();
const text = licences.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
writeFileSync(`${page}/codemirror.LICENSE.txt`, text.join("\n----\n\n"));
