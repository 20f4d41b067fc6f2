import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import typescript from "typescript-eslint";

const readonly = (names) => Object.fromEntries(names.map((name) => [name, "readonly"]));
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "html"];

export default [
  { ignores: ["build", "dist"] },
  js.configs.recommended,
  stylistic.configs.customize({ quotes: "double", semi: true, braceStyle: "1tbs", arrowParens: true }),
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ["src/**/*.ts"] })),
  {
    rules: {
      "@stylistic/max-len": ["error", { code: 110 }],
      "eqeqeq": "error",
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "A trace's strings must stay text." })),
      ],
    },
  },
  {
    files: ["src/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["**/*.js"],
    languageOptions: { globals: readonly(["Buffer", "URL", "console", "performance", "process"]) },
  },
];
