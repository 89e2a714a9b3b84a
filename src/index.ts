export { BelayError, type ErrorCode } from "./errors.js";
export type * from "./home/config.js";
export type * from "./home/extensions.js";
export { Home, type HomeOptions, openHome } from "./home/home.js";
export type * from "./home/permissions.js";
export { Project } from "./home/project.js";
export type * from "./home/state.js";
export { VERSION } from "./version.js";
