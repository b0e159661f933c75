import type { Metadata } from "next";

export const metadata: Metadata = { title: "Question" };

export { QuestionPage as default } from "@/components/questions/question-page";
