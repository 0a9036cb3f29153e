"""The tools that read and search documents: %read, and %passages, whose index is in passages/."""
