import type { Metadata } from "next";

export const metadata: Metadata = { title: "Monthly report" };

export { ReportPage as default } from "@/components/costs/report/report-page";
