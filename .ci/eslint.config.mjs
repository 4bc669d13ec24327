import js from "@eslint/js";
import globals from "globals";

const browserOnly = { ...Object.fromEntries(Object.keys(globals.node).map((name) => [name, "off"])), ...globals.browser };

export default [
  { ignores: ["**/vendor/"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  // The game calls a contest script's main.
  { files: ["agents/tiles/**/*.js"], languageOptions: { globals: globals.worker }, rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^main$" }] } },
  { files: ["cmd/internal/viewer/assets/*.js"], languageOptions: { sourceType: "module", globals: browserOnly } },
  // These tests run some of their functions in a page.
  { files: ["cmd/internal/viewer/testdata/browser/*.js"], languageOptions: { globals: globals.browser } },
];
