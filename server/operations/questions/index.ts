import { answerForOwner } from "./answer";
import { askOwnersOf } from "./ask";
import { getQuestion } from "./get";
import { listQuestions } from "./list";
import { previewQuestions } from "./preview";
import { withdrawFromOwner } from "./withdraw";

export const questionOperations = {
  "questions.list": listQuestions,
  "questions.get": getQuestion,
  "questions.preview": previewQuestions,
  "questions.ask": askOwnersOf,
  "questions.answer": answerForOwner,
  "questions.withdraw": withdrawFromOwner,
};
