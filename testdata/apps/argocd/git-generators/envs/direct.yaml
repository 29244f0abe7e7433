id: direct
