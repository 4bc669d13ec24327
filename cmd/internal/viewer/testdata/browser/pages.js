// All run in this process, so that they share a browser.
require("./replays.js");
require("./lists.js");
require("./reports.js");
require("./play.js");
