import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  // The game calls a contest script's main.
  { files: ["agents/tiles/**/*.js"], rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^main$" }] } },
];
