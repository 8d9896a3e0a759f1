export const ADVISORY_PROBLEMS = {};
