import type { Metadata } from "next";

export const metadata: Metadata = { title: "Questions" };

export { QuestionsPage as default } from "@/components/questions/questions-page";
