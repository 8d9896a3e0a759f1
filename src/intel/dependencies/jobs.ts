export const dependencyJobs = {};
