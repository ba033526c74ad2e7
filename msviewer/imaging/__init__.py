"""Enhancing, reslicing, registering and matching images."""
