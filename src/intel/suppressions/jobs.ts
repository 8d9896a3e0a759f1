export const suppressionJobs = {};
