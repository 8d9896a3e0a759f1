export const findingJobs = {};
