//! What version 1 of the spec format wrote differently. A spec need not name its version, so each is
//! looked at.

use serde_json::Value;

use super::template;

pub fn upgrade(spec: &mut Value) {
    // It wrote mnemo's own first argument where the arguments go.
    let entry = spec.pointer_mut("/mcp/entry").and_then(Value::as_object_mut);
    for list in
        entry.into_iter().flat_map(|entry| entry.values_mut()).filter_map(Value::as_array_mut)
    {
        if let Some(word) = list.iter_mut().rfind(|word| *word == "mcp" || *word == "{args}") {
            *word = "{args}".into();
        }
    }
    // It let a folder be called `name`, and knew no other use for that word.
    if let Some(folders) = spec.get_mut("folders").and_then(Value::as_object_mut)
        && let Some(folder) = folders.shift_remove("name")
    {
        folders.insert("name_folder".into(), folder);
        *spec = template::fill_value(spec, &[("name", "{name_folder}")]);
    }
}
