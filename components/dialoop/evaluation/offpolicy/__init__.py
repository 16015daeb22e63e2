"""What a policy would have achieved, estimated from logged conversations that it never saw."""
