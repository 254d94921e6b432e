import js from "@eslint/js";
import globals from "globals";

const PAGE = "src/export/html/page/**";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  // Tests and benchmarks run in Node, and hand functions to a browser.
  { ignores: [PAGE], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: [PAGE],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names and SQL come from users, and must stay text.",
        })),
      ],
    },
  },
];
