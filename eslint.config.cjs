const globals = require("globals");

module.exports = [
    require("@eslint/js").configs.recommended,
    { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
    // These are served as one script. Each names what it takes from the others, and what it gives them.
    { files: ["crates/server/assets/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
    // Some of its functions run in the page.
    { files: ["crates/assize/tests/server/browser/*.cjs"], languageOptions: { globals: globals.browser } },
];
