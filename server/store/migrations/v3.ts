// Written by scripts/new-migration.mjs.

export const sqlite = `
CREATE TABLE "Question" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "owner" TEXT NOT NULL,
    "askedAt" REAL NOT NULL,
    "askedBy" TEXT NOT NULL,
    "policy" TEXT,
    "policyHash" TEXT,
    "policyAction" TEXT,
    "afterwards" TEXT NOT NULL,
    "note" TEXT,
    "answerWithin" REAL NOT NULL,
    "deliveredAt" REAL,
    "deadline" REAL,
    "withdrawnBy" TEXT,
    "closedAt" REAL
);
CREATE TABLE "QuestionItem" (
    "questionId" TEXT NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "shown" TEXT NOT NULL,
    "answer" TEXT,
    PRIMARY KEY ("questionId", "volumeKey"),
    CONSTRAINT "QuestionItem_questionId_fkey" FOREIGN KEY ("questionId") REFERENCES "Question" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE TABLE "OutboxMessage" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "owner" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "nextTryAt" REAL,
    "sendingUntil" REAL,
    "deliveredAt" REAL,
    "withdrawnAt" REAL,
    "lastError" TEXT
);
CREATE TABLE "PolicyAction" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "policy" TEXT NOT NULL,
    "policyHash" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "details" TEXT NOT NULL,
    "runId" TEXT,
    "outcome" TEXT,
    "outcomeAt" REAL
);
CREATE TABLE "VolumeRecord" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "volume" TEXT NOT NULL,
    "words" TEXT NOT NULL,
    "deletedAt" REAL,
    "state" TEXT NOT NULL DEFAULT '{}',
    "manifests" TEXT
);
CREATE TABLE "VolumeAlias" (
    "alias" TEXT NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "seenIn" TEXT,
    "digest" TEXT,
    PRIMARY KEY ("alias", "volumeKey")
);
CREATE TABLE "TimelineEvent" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "volumeKey" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "type" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "event" TEXT NOT NULL
);
CREATE TABLE "WatchPeriod" (
    "source" TEXT NOT NULL,
    "since" REAL NOT NULL,
    "until" REAL NOT NULL,
    "namespaces" TEXT,
    "identity" TEXT,
    "kinds" TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY ("source", "since")
);
CREATE TABLE "OwnerSample" (
    "month" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "earlier" TEXT NOT NULL,
    "latest" TEXT NOT NULL,
    PRIMARY KEY ("month", "source")
);
CREATE INDEX "Question_closedAt_askedAt_idx" ON "Question"("closedAt", "askedAt");
CREATE INDEX "QuestionItem_volumeKey_idx" ON "QuestionItem"("volumeKey");
CREATE INDEX "OutboxMessage_nextTryAt_idx" ON "OutboxMessage"("nextTryAt");
CREATE INDEX "OutboxMessage_about_idx" ON "OutboxMessage"("about");
CREATE INDEX "PolicyAction_policy_at_idx" ON "PolicyAction"("policy", "at");
CREATE INDEX "PolicyAction_volumeKey_idx" ON "PolicyAction"("volumeKey");
CREATE INDEX "VolumeRecord_deletedAt_idx" ON "VolumeRecord"("deletedAt");
CREATE INDEX "VolumeAlias_volumeKey_idx" ON "VolumeAlias"("volumeKey");
CREATE INDEX "VolumeAlias_seenIn_alias_idx" ON "VolumeAlias"("seenIn", "alias");
CREATE INDEX "TimelineEvent_volumeKey_at_idx" ON "TimelineEvent"("volumeKey", "at");
CREATE INDEX "TimelineEvent_at_idx" ON "TimelineEvent"("at");

CREATE TRIGGER IF NOT EXISTS "AuditEntry_no_update" BEFORE UPDATE ON "AuditEntry"
BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only'); END;

CREATE TRIGGER IF NOT EXISTS "AuditEntry_no_delete" BEFORE DELETE ON "AuditEntry"
BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only'); END;

-- INSERT OR REPLACE deletes a row without firing the trigger above.
CREATE TRIGGER IF NOT EXISTS "AuditEntry_no_replace" BEFORE INSERT ON "AuditEntry"
WHEN EXISTS (SELECT 1 FROM "AuditEntry" WHERE "sequence" = NEW."sequence")
BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only'); END;
`;

export const postgresql = `
CREATE TABLE "Question" (
    "id" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "askedAt" DOUBLE PRECISION NOT NULL,
    "askedBy" TEXT NOT NULL,
    "policy" TEXT,
    "policyHash" TEXT,
    "policyAction" TEXT,
    "afterwards" TEXT NOT NULL,
    "note" TEXT,
    "answerWithin" DOUBLE PRECISION NOT NULL,
    "deliveredAt" DOUBLE PRECISION,
    "deadline" DOUBLE PRECISION,
    "withdrawnBy" TEXT,
    "closedAt" DOUBLE PRECISION,
    CONSTRAINT "Question_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "QuestionItem" (
    "questionId" TEXT NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "shown" TEXT NOT NULL,
    "answer" TEXT,
    CONSTRAINT "QuestionItem_pkey" PRIMARY KEY ("questionId","volumeKey")
);
CREATE TABLE "OutboxMessage" (
    "id" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "channel" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "nextTryAt" DOUBLE PRECISION,
    "sendingUntil" DOUBLE PRECISION,
    "deliveredAt" DOUBLE PRECISION,
    "withdrawnAt" DOUBLE PRECISION,
    "lastError" TEXT,
    CONSTRAINT "OutboxMessage_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "PolicyAction" (
    "id" TEXT NOT NULL,
    "policy" TEXT NOT NULL,
    "policyHash" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "details" TEXT NOT NULL,
    "runId" TEXT,
    "outcome" TEXT,
    "outcomeAt" DOUBLE PRECISION,
    CONSTRAINT "PolicyAction_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "VolumeRecord" (
    "key" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "volume" TEXT NOT NULL,
    "words" TEXT NOT NULL,
    "deletedAt" DOUBLE PRECISION,
    "state" TEXT NOT NULL DEFAULT '{}',
    "manifests" TEXT,
    CONSTRAINT "VolumeRecord_pkey" PRIMARY KEY ("key")
);
CREATE TABLE "VolumeAlias" (
    "alias" TEXT NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "seenIn" TEXT,
    "digest" TEXT,
    CONSTRAINT "VolumeAlias_pkey" PRIMARY KEY ("alias","volumeKey")
);
CREATE TABLE "TimelineEvent" (
    "id" TEXT NOT NULL,
    "volumeKey" TEXT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "type" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "namespace" TEXT,
    "event" TEXT NOT NULL,
    CONSTRAINT "TimelineEvent_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "WatchPeriod" (
    "source" TEXT NOT NULL,
    "since" DOUBLE PRECISION NOT NULL,
    "until" DOUBLE PRECISION NOT NULL,
    "namespaces" TEXT,
    "identity" TEXT,
    "kinds" TEXT NOT NULL DEFAULT '[]',
    CONSTRAINT "WatchPeriod_pkey" PRIMARY KEY ("source","since")
);
CREATE TABLE "OwnerSample" (
    "month" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "earlier" TEXT NOT NULL,
    "latest" TEXT NOT NULL,
    CONSTRAINT "OwnerSample_pkey" PRIMARY KEY ("month","source")
);
CREATE INDEX "Question_closedAt_askedAt_idx" ON "Question"("closedAt", "askedAt");
CREATE INDEX "QuestionItem_volumeKey_idx" ON "QuestionItem"("volumeKey");
CREATE INDEX "OutboxMessage_nextTryAt_idx" ON "OutboxMessage"("nextTryAt");
CREATE INDEX "OutboxMessage_about_idx" ON "OutboxMessage"("about");
CREATE INDEX "PolicyAction_policy_at_idx" ON "PolicyAction"("policy", "at");
CREATE INDEX "PolicyAction_volumeKey_idx" ON "PolicyAction"("volumeKey");
CREATE INDEX "VolumeRecord_deletedAt_idx" ON "VolumeRecord"("deletedAt");
CREATE INDEX "VolumeAlias_volumeKey_idx" ON "VolumeAlias"("volumeKey");
CREATE INDEX "VolumeAlias_seenIn_alias_idx" ON "VolumeAlias"("seenIn", "alias");
CREATE INDEX "TimelineEvent_volumeKey_at_idx" ON "TimelineEvent"("volumeKey", "at");
CREATE INDEX "TimelineEvent_at_idx" ON "TimelineEvent"("at");
ALTER TABLE "QuestionItem" ADD CONSTRAINT "QuestionItem_questionId_fkey" FOREIGN KEY ("questionId") REFERENCES "Question"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE OR REPLACE FUNCTION "refuse_audit_change"() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE EXCEPTION 'The audit trail is append-only'; END $$;

CREATE OR REPLACE TRIGGER "AuditEntry_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "AuditEntry"
FOR EACH STATEMENT EXECUTE FUNCTION "refuse_audit_change"();
`;
