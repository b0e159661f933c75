import { retryMessages } from "./retry";

export const messageOperations = { "messages.retry": retryMessages };
