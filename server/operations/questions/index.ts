export const questionOperations = {};
