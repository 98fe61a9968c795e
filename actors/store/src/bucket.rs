//! Where large blobs live: a folder, or S3. Each object is written once, as `<tenant>/<random name>`.

use std::{env, error::Error, io, iter, ops::Range, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use object_store::{
    ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder, local::LocalFileSystem, path::Path,
};
use url::Url;

use crate::{Result, StoreError, TenantId, metrics::observed, new_secret};

/// In the folder of a SQLite database.
const FOLDER_NAME: &str = "blobs";
/// A caller is waiting, so S3 gets seconds to recover, and not the library's minutes.
const RETRIES: usize = 3;
const RETRY_FOR: Duration = Duration::from_secs(10);

enum Backend {
    Folder(LocalFileSystem),
    S3(Box<dyn ObjectStore>),
}

pub(crate) struct Bucket {
    backend: Backend,
    prefix: Path,
}

/// The process's environment, less what is not text.
pub(crate) fn variables() -> impl Iterator<Item = (String, String)> {
    env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

impl Bucket {
    /// Its folder is made when the first object is.
    pub(crate) fn beside(database: &std::path::Path) -> Result<Self> {
        let database = std::path::absolute(database).map_err(|error| failure(&error))?;
        Self::in_folder(database.parent().unwrap_or(&database), FOLDER_NAME.into())
    }

    /// The folder of a `file:` URL must exist, so that a share that is not mounted is noticed.
    pub(crate) fn at(url: &str, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let malformed =
            || StoreError::Bucket("its URL must be `s3://bucket/prefix` or `file:///folder`".into());
        let is_plain =
            |url: &Url| Some(url.authority()) == url.host_str().or(Some("")) && url.query().is_none();
        let url = Url::parse(url).ok().filter(is_plain).ok_or_else(malformed)?;
        match (url.scheme(), url.host_str()) {
            ("file", _) => Self::in_folder(&url.to_file_path().map_err(|()| malformed())?, Path::default()),
            ("s3", Some(name)) => {
                let prefix = Path::from_url_path(url.path()).map_err(|_| malformed())?;
                Ok(Self { backend: Backend::S3(s3(name, variables)?), prefix })
            }
            _ => Err(malformed()),
        }
    }

    fn in_folder(folder: &std::path::Path, prefix: Path) -> Result<Self> {
        Ok(Self {
            backend: Backend::Folder(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)),
            prefix,
        })
    }

    /// Fails unless an object can be written, read and removed.
    pub(crate) async fn probe(&self) -> Result<()> {
        let (nobody, name) = (TenantId::new("probe"), new_secret());
        self.put(&nobody, &name, b"?"[..].into()).await?;
        let read = self.get(&nobody, &name, 0..1).await;
        self.remove(&nobody, &[name]).await?;
        read?.map(drop).ok_or_else(|| StoreError::Bucket("it lacks an object that it has just taken".into()))
    }

    /// `Ok` means that it is durable.
    pub(crate) async fn put(&self, tenant: &TenantId, name: &str, bytes: Arc<[u8]>) -> Result<()> {
        let put = async {
            Ok(self.objects().put(&self.path(tenant, name), Bytes::from_owner(bytes).into()).await?)
        };
        observed("bucket", "put", put).await.map(drop)
    }

    /// `part` must lie within the object, and not be empty.
    pub(crate) async fn get(&self, tenant: &TenantId, name: &str, part: Range<u64>) -> Result<Option<Bytes>> {
        let get = async { found(self.objects().get_range(&self.path(tenant, name), part).await) };
        observed("bucket", "get", get).await
    }

    /// An object that is not there counts as removed.
    pub(crate) async fn remove(&self, tenant: &TenantId, names: &[String]) -> Result<()> {
        let paths: Vec<_> = names.iter().map(|name| self.path(tenant, name)).collect();
        if let Backend::Folder(folder) = &self.backend {
            for path in &paths {
                // A crash during a put leaves this file, which the library can neither list nor delete.
                let mut partial = folder.path_to_filesystem(path)?.into_os_string();
                partial.push("#1");
                drop(tokio::fs::remove_file(partial).await);
            }
        }
        let remove = async {
            let outcomes: Vec<_> =
                self.objects().delete_stream(stream::iter(paths).map(Ok).boxed()).collect().await;
            outcomes.into_iter().try_for_each(|outcome| found(outcome).map(drop))
        };
        observed("bucket", "delete", remove).await
    }

    fn objects(&self) -> &dyn ObjectStore {
        match &self.backend {
            Backend::Folder(folder) => folder,
            Backend::S3(bucket) => bucket,
        }
    }

    fn path(&self, tenant: &TenantId, name: &str) -> Path {
        self.prefix.clone().join(tenant.as_str()).join(name)
    }
}

fn s3(name: &str, variables: impl IntoIterator<Item = (String, String)>) -> Result<Box<dyn ObjectStore>> {
    // The HTTP client needs one. This fails only if there is one already.
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let settings = variables.into_iter().filter(|(name, _)| name.starts_with("AWS_"));
    let settings =
        settings.filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value)));
    let builder =
        settings.fold(AmazonS3Builder::new(), |builder, (key, value)| builder.with_config(key, value));
    let retry = RetryConfig { max_retries: RETRIES, retry_timeout: RETRY_FOR, ..RetryConfig::default() };
    Ok(Box::new(builder.with_bucket_name(name).with_retry(retry).build()?))
}

fn found<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

fn failure(error: &(dyn Error + 'static)) -> StoreError {
    let causes = iter::successors(Some(error), |&error| error.source());
    let mut kinds = causes.filter_map(|cause| cause.downcast_ref()).map(io::Error::kind);
    if kinds.any(|kind| matches!(kind, io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)) {
        return StoreError::Full;
    }
    StoreError::Bucket(error.to_string())
}

impl From<object_store::Error> for StoreError {
    fn from(error: object_store::Error) -> Self {
        failure(&error)
    }
}
