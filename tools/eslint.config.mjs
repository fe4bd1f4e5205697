import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // The type checker knows the browser's names and those of the shared scripts.
      "no-unused-vars": ["error", {vars: "local"}],
      "eqeqeq": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(
        property => ({property, message: "Names from the inspected program must stay text."}))],
    },
  },
  {files: ["**/page.js", "**/flame_graph.js"], languageOptions: {sourceType: "script"}},
];
