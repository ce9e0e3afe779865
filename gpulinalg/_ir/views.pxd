from .layout cimport Layout
