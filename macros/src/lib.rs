//! The attributes of warpproof.
