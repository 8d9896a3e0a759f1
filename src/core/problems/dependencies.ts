export const DEPENDENCY_PROBLEMS = {};
