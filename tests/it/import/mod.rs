mod event_files;
mod event_lineage;
mod event_names;
mod event_state;
