// Browsers keep the groups of the last match in RegExp.$1 to RegExp.$9. Replacing
// exec slows every match, so this runs only before a script that names them.
{
  const exec = RegExp.prototype.exec;
  /** @param {string} text */
  RegExp.prototype.exec = function (text) {
    const match = exec.call(this, text);
    for (let group = 1; match && group <= 9; group++) RegExp["$" + group] = match[group] ?? "";
    return match;
  };
}
