const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { globals: { console: "readonly", performance: "readonly", process: "readonly" } },
    // A base class's method names the parameters that its overrides use.
    rules: { "no-unused-vars": ["error", { args: "none" }] },
  },
  { files: ["editors/**"], languageOptions: { sourceType: "commonjs" } },
];
