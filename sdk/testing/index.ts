// All that `pawl/testing` exports. Each name is a promise for good.
export { scriptedModel } from "./model.ts";
export { openTest, type TestRuntime } from "./runtime.ts";
