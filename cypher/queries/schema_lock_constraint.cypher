// Comes before the migrations, which run under a lock.
CREATE CONSTRAINT recollect_lock IF NOT EXISTS FOR (n:RecollectLock) REQUIRE n.rc_space IS UNIQUE
