export const SOURCE_PROBLEMS = {};
