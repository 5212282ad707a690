// The first schema. An index holds only nodes that have all its properties, so
// these leave alone other people's nodes with the same labels.

CREATE CONSTRAINT recollect_schema IF NOT EXISTS FOR (n:RecollectSchema) REQUIRE n.rc_id IS UNIQUE;

CREATE CONSTRAINT recollect_space IF NOT EXISTS FOR (n:Space) REQUIRE n.rc_space IS UNIQUE;
CREATE INDEX recollect_space_name IF NOT EXISTS FOR (n:Space) ON (n.name, n.rc_space);

CREATE CONSTRAINT recollect_conversation IF NOT EXISTS FOR (n:Conversation) REQUIRE (n.rc_space, n.id) IS UNIQUE;
CREATE CONSTRAINT recollect_message IF NOT EXISTS FOR (n:Message) REQUIRE (n.rc_space, n.id) IS UNIQUE;
CREATE INDEX recollect_message_ordinal IF NOT EXISTS FOR (n:Message) ON (n.rc_space, n.ordinal);
CREATE INDEX recollect_message_position IF NOT EXISTS FOR (n:Message) ON (n.rc_space, n.conversation_id, n.position);

CREATE CONSTRAINT recollect_cue IF NOT EXISTS FOR (n:Cue) REQUIRE (n.rc_space, n.id) IS UNIQUE;
CREATE CONSTRAINT recollect_tag IF NOT EXISTS FOR (n:Tag) REQUIRE (n.rc_space, n.id) IS UNIQUE;
// Finds the relationship between a cue and a tag without walking those of either.
CREATE INDEX recollect_path IF NOT EXISTS FOR ()-[r:LEADS_TO]-() ON (r.rc_path);

CREATE CONSTRAINT recollect_content IF NOT EXISTS FOR (n:Content) REQUIRE (n.rc_space, n.id) IS UNIQUE;
CREATE INDEX recollect_content_seq IF NOT EXISTS FOR (n:Content) ON (n.rc_space, n.seq);
CREATE INDEX recollect_content_kind IF NOT EXISTS FOR (n:Content) ON (n.rc_space, n.kind, n.id);
CREATE INDEX recollect_content_subject IF NOT EXISTS FOR (n:Content) ON (n.rc_space, n.subject_id, n.id);
CREATE INDEX recollect_content_slot IF NOT EXISTS FOR (n:Content) ON (n.rc_space, n.slot);
CREATE INDEX recollect_content_model IF NOT EXISTS FOR (n:Content) ON (n.rc_space, n.model_id);

CREATE CONSTRAINT recollect_episode IF NOT EXISTS FOR (n:Episode) REQUIRE (n.rc_space, n.id) IS UNIQUE;
CREATE INDEX recollect_episode_seq IF NOT EXISTS FOR (n:Episode) ON (n.rc_space, n.seq);
CREATE CONSTRAINT recollect_step IF NOT EXISTS FOR (n:Step) REQUIRE (n.rc_space, n.episode_id, n.position) IS UNIQUE;

// A deletion stands for a content or an episode in the change sequence.
CREATE CONSTRAINT recollect_deletion IF NOT EXISTS FOR (n:Deletion) REQUIRE (n.rc_space, n.kind, n.id) IS UNIQUE;
CREATE INDEX recollect_deletion_seq IF NOT EXISTS FOR (n:Deletion) ON (n.rc_space, n.kind, n.seq);

CREATE CONSTRAINT recollect_record IF NOT EXISTS FOR (n:Record) REQUIRE (n.rc_space, n.kind, n.id) IS UNIQUE;
CREATE CONSTRAINT recollect_tombstone IF NOT EXISTS FOR (n:Tombstone) REQUIRE (n.rc_space, n.id) IS UNIQUE;

// The queue is read in order: of all spaces or of one, of all kinds or of one.
CREATE CONSTRAINT recollect_job IF NOT EXISTS FOR (n:Job) REQUIRE (n.rc_space, n.id) IS UNIQUE;
CREATE INDEX recollect_queue IF NOT EXISTS FOR (n:Job) ON (n.parked, n.rc_due, n.space, n.id);
CREATE INDEX recollect_queue_kind IF NOT EXISTS FOR (n:Job) ON (n.kind, n.parked, n.rc_due, n.space, n.id);
CREATE INDEX recollect_queue_space IF NOT EXISTS FOR (n:Job) ON (n.rc_space, n.parked, n.rc_due, n.id);
CREATE INDEX recollect_queue_space_kind IF NOT EXISTS FOR (n:Job) ON (n.rc_space, n.kind, n.parked, n.rc_due, n.id);
