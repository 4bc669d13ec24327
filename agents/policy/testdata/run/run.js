// Runs the JavaScript export in each folder on the raw arrays beside it.
const assert = require("node:assert");
const fs = require("node:fs");

for (const folder of process.argv.slice(2)) {
  const { NETWORK, forward, sample } = require(`${folder}/network.js`);
  const floats = (name) => new Float32Array(new Uint8Array(fs.readFileSync(`${folder}/${name}`)).buffer);
  const arrays = [floats("features"), floats("scalars"), fs.readFileSync(`${folder}/mask`), floats("memory")];
  const rows = arrays[2].length / (NETWORK.units * NETWORK.actions), out = [];
  for (let row = 0; row < rows; row++) {
    const [features, scalars, mask, memory] = arrays.map((all) => all.subarray((row * all.length) / rows, ((row + 1) * all.length) / rows));
    const got = forward({ features, scalars, mask }, [...memory]);
    assert.throws(() => forward({ features: features.subarray(1), scalars, mask }), /does not fit/);
    if (sample(got.logits).some((action, unit) => !mask[unit * NETWORK.actions + action])) throw new Error("a masked action was drawn");
    out.push(...got.logits.flat(), got.value, ...got.memory);
  }
  fs.writeFileSync(`${folder}/js`, new Float32Array(out));
}
