const [, ...heights] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
let lowest = Infinity;
let best = 0;
for (const height of heights) {
  lowest = Math.min(lowest, height);
  best = Math.max(best, height - lowest);
}
console.log(best);
