// Notes gain fields, which an earlier release would drop when it rewrites one.
// What is derived from a space's messages is upgraded above the store.

RETURN 1;
