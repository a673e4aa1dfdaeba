mod address;
mod cache;
mod client;
mod commit;
mod connector;
mod exchange;
mod location;
mod messages;
mod object;
mod options;
mod runtime;
mod settings;
mod upload;

pub use location::Location;
pub use object::Object;
pub use options::StoreOptions;
pub use upload::{Canceller, Upload};
