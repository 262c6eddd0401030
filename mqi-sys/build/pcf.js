// Writes pcf.rs and reasons.rs. IBM publishes no cmqcfc.h outside its installers, but its Node package
// lists every constant.
//
//   node pcf.js <the ibmmq package's lib folder> <the folder that holds constants.rs>
"use strict";
const fs = require("fs");
const path = require("path");

const [lib, out] = process.argv.slice(2).map((folder) => path.resolve(folder));
const all = require(path.join(lib, "mqidefs_linuxIntel.js"));
const namesIn = (file) => [...fs.readFileSync(file, "utf8").matchAll(/pub const (\w+):/g)].map((m) => m[1]);
const sources = [path.join(out, "constants.rs"), path.join(__dirname, "../src/platform/constants.rs")];
const known = new Set(sources.flatMap(namesIn));
const extra = Object.keys(all).filter((name) => !known.has(name));

function write(file, lines) {
  const notice = "// Generated from IBM's `ibmmq` Node package by `.ci/bindings --write`. Do not edit.";
  fs.writeFileSync(path.join(out, file), [notice, "", ...lines, ""].join("\n"));
}

write("pcf.rs", extra.map((name) => `pub const ${name}: MQLONG = ${all[name]};`));

// A few codes have two names. The one that IBM's own client prints wins.
const printed = fs.readFileSync(path.join(lib, "mqistrings.js"), "utf8");
const reasons = new Map();
for (const [name, code] of Object.entries(all)) {
  const isReason = /^MQRC(CF)?_/.test(name) && !/^MQRC_APPL_(FIRST|LAST)$/.test(name);
  if (isReason && (!reasons.has(code) || printed.includes(`"${name}"`))) reasons.set(code, name);
}
const rows = [...reasons].sort(([a], [b]) => a - b).map(([code, name]) => `    (${code}, "${name}"),`);
write("reasons.rs", [`static NAMES: [(MQLONG, &str); ${rows.length}] = [`, ...rows, "];"]);
